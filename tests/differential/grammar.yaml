# `$kind` stands for an expression of that kind, and `;` may end its name. Rules get parentheses; leaves don't.
# The grammar stays clear of the deliberate differences in differences.yaml.
printed: {int: 3, float: 2, str: 8, bool: 3, ints: 2, strs: 2, map: 1, other: 5, formatted: 4, chain: 2, mixed: 2}
text: [a, b, ab, A, Bc, well-known, x, " ", " ", "  ", "-", "--", ",", ".", "/", "_", "1", "20", "'", '"', "\n", "\t", "(", 日, "<"]

data:
  n: 7
  host: Api.example.test
  ports: [443, 80, 8080, 80]
  labels: {app: web, Tier: front, zone: ""}
  rows:
    - {name: b, port: 80, meta: {team: Red}}
    - {name: A, port: 443, meta: {team: blue}}
    - {name: c, port: 80, meta: {team: red}, tls: true}
    - {name: a, port: 8, meta: {team: Blue}, tls: false}

leaves:
  small: ["0", "1", "2", "3", "5"]
  positive: ["1", "2", "3", "4", "7", "12"]
  index: [$small, $small, "-1", "-2", "-4", "9", "-9"]
  bound: [$index, $index, ""]
  step: ["", "1", "2", "-1", "-2", "3", "0"]
  int: [$small, $positive, "(-3)", "(-17)", "255", "1_250", data.n]
  float: ["0.0", "0.5", "1.5", "2.5", "(-0.25)", "(-7.75)", "0.1", "2.675", "1e3", "1.25e-5", "12345.678"]
  number: [$int, $float]
  flag: ["true", "false"]
  bool: [$flag]
  needle: ["'a'", "'b'", "' '", "'-'", "','", "'ab'", "''", "'日'"]
  str: [$text, $text, $text, data.host]
  numeral: ["'12'", "' -7 '", "'+3'", "'1_000'", "'1__0'", "'0x1F'", "'0b11'", "'017'", "'1.9'", "'-.5'", "'2e3'", "'ff'", "''", "'+-1'"]
  ints: ["[]", "[$int]", "[$int, $int, $int]", data.ports]
  strs: ["[]", "[$text, $text]", "['b', 'A', 'a', 'B']"]
  map: ["{}", "{'b': $text, 'A': $text}", data.labels]
  key: ["'app'", "'A'", "'b'", "'zone'"]
  rows: [data.rows]
  path: ["'name'", "'port'", "'meta.team'"]
  any: [$int, $float, $str, $bool, $ints, $strs, $map, none]
  present: [$int, $float, $str, $bool, $ints, $map]
  scalar: [$int, $float, $str, $bool]
  arithmetic: [+, "-", "*", /, //, "%"]
  relation: [==, "!=", <, <=, ">", ">="]
  operator: [$arithmetic, $arithmetic, $arithmetic, $relation, and, or, and not]
  term: [$small, $positive, -$positive, +$small, $positive ** 2, "1.5", $flag, -$small | abs, $small is odd and $small]
  type_test: [boolean, defined, undefined, "false", "true", float, integer, iterable, mapping, none, number, sequence, string, callable]
  string_test: [isalnum, isalpha, isdigit, isdecimal, isnumeric, islower, isupper, isspace, istitle, isascii]
  ascii: ["''", "'ab'", "'AB'", "'Ab Cd'", "'aB1'", "'12'", "' '", "'A-b'", "'1.5'"]
  flags: ["", "", "-", "0", +, " ", "#", "+0", "-#", "#0"]
  width: ["", "", "1", "6", "11"]
  precision: ["", "", ".0", ".1", ".3", ".10"]
  percent_type: [d, i, s, r, x, X, o, f, e, E, g, G]
  align: ["", "", "", <, ">", ^, "=", "*<", "0>", 日^, "0="]
  sign: ["", "", "", +, "-", " "]
  zero: ["", "", "0"]
  grouping: ["", "", "", ",", _]
  integer_type: ["", d, b, o, x, X]
  real_type: ["", "", e, f, F, g, G, "%"]

rules:
  int:
    - $int + $int
    - $int - $int * $small
    - $int // $int
    - $int % $int
    - $index ** $small
    - -$int
    - $int | abs
    - $int | round($index)
    - $float | int
    - $numeral | int
    - $numeral | int(-1, 16)
    - $numeral | int(base=0)
    - $str | length
    - $str | wordcount
    - $str.find($needle)
    - $str.rfind($needle, $index)
    - $str.index($needle)
    - $str.count($needle, $index, $index)
    - $ints | sum
    - $ints | max | default(0)
    - $ints | min | default(0)
    - $ints[$index] | default(4)
    - $ints.count($int)
    - $ints.index($int)
    - $rows | sum(attribute='port', start=$int)
    - $int if $any else $int
  float:
    - $float $arithmetic $number
    - $int / $int
    - $float ** 2
    - $positive ** -1
    - -$float
    - $float | abs
    - $float | round
    - $float | round($index)
    - $number | round($small, 'ceil')
    - $number | round($small, 'floor')
    - $numeral | float(0.5)
    - $int | float
  str:
    - $str + $str
    - $any ~ $any
    - $str * $index
    - $str[$bound:$bound:$step]
    - $str[$index] | default('?')
    - $any | string
    - $str | upper
    - $str | lower
    - $str | capitalize
    - $str | title
    - $ascii.title()
    - $str.swapcase()
    - $str | trim
    - $str.strip($text)
    - $str.lstrip($needle)
    - $str.rstrip()
    - $str | center($positive)
    - $str.center($positive + 3, '*')
    - $str.ljust($positive)
    - $str.rjust($positive, $needle)
    - $numeral.zfill($positive)
    - $str | replace($needle, $str)
    - $str.replace($needle, $needle, $index)
    - $str.removeprefix($needle)
    - $str.removesuffix($needle)
    - $str | reverse
    - $str | indent($small, $flag, $flag)
    - $str | truncate($positive, $flag, $needle, $small)
    - $str | wordwrap($positive, $flag, '|', $flag)
    - ($text ~ $text ~ $text) | wordwrap($positive + 4)
    - $scalar | urlencode
    - $map | urlencode
    - $any | tojson ~ ''
    - $any | tojson($small) ~ ''
    - $number | filesizeformat
    - ($positive * 10 ** $positive) | filesizeformat($flag)
    - $ints | join($needle)
    - $needle.join($strs)
    - $strs | first | default('none')
    - $strs | last | default('none')
    - $strs | max($flag) | default('none')
    - $rows | join(',', attribute=$path)
    - $map.get($key, $text)
    - $map[$key] | default($text, $flag)
    - $str or $str
    - $str and $str
  bool:
    - $number $relation $number
    - $int $relation $int $relation $int
    - $str $relation $str
    - $ints $relation $ints
    - $any == $any
    - not $any
    - $bool and $bool or $bool
    - $needle in $str
    - $int not in $ints
    - $key in $map
    - $any is $type_test
    - $int is divisibleby $small
    - $number is not odd
    - $int is even
    - $str is lower
    - $str is upper
    - $ascii.$string_test()
    - $str.startswith($needle, $index)
    - $str.endswith(($needle, $needle), $index, $index)
  ints:
    - $ints + $ints
    - $ints * $index
    - $ints[$bound:$bound:$step]
    - range($index, $index, $index) | list
    - $ints | sort(reverse=$flag)
    - $ints | unique | list
    - $ints | reverse | list
    - $ints | select('gt', $int) | list
    - $ints | reject('odd') | list
    - $strs | map('length') | list
    - $rows | map(attribute='port') | list
  strs:
    - $str.split()
    - $str.split($needle, $index)
    - $str.rsplit(none, $small)
    - $str.rsplit($needle, $index)
    - $str.splitlines($flag)
    - $str.partition($needle) | list
    - $str.rpartition($needle) | list
    - $str | list
    - $strs | sort($flag, $flag)
    - $strs | unique($flag) | list
    - $strs | map('replace', $needle, $needle) | list
    - $strs | select | list
    - $map.keys() | list
    - $map.values() | list
  map:
    - dict($map, b=$str)
    - dict($map | dictsort($flag, 'value', $flag))
    - dict($map | items)
    - "{$str: $str, $key: $str}"
    - $map.copy()
  rows:
    - $rows | sort($flag, $flag, $path)
    - $rows | sort(attribute='port,name')
    - $rows | selectattr('port', '$relation', 80) | list
    - $rows | rejectattr('tls') | list
    - $rows | unique($flag, $path) | list
  other:
    - $rows | groupby($path, case_sensitive=$flag)
    - $rows | groupby('tls', false) | map(attribute='grouper')
    - $rows | min($flag, $path)
    - $rows | map(attribute='tls', default=$scalar)
    - $ints | batch($positive, $any)
    - $ints | slice($positive, $any)
    - $map | dictsort($flag)
    - "[$any, {$int: $any}]"
    - $ints[$index]
  formatted:
    - "'<%$flags$width$precision$percent_type>' % $scalar"
    - "'%$flags$width$precision$percent_type' % $number"
    - "'%s=%*d%%' | format($any, $index, $number)"
    - "'%(b)s %(A)r' % $map"
    - "'{:$align$sign$zero$width$grouping$integer_type}'.format($int)"
    - "'{:$align$sign#$zero$width$grouping$integer_type}'.format($int * 1000)"
    - "'{:$align$sign$zero$width$grouping$precision$real_type}'.format($float)"
    - "'{:$align$sign$zero$width$grouping$precision$real_type}'.format($any)"
    - "'{:$align$zero$width$precision}'.format($str)"
    - "'{1!r:>{0}}{{{x}}}'.format($positive, $any, x=$any)"
  # No parentheses, so precedence decides.
  chain:
    - $term $operator $term $operator $term
    - $term $operator $term $operator $term $operator $term $operator $term
    - not $term $operator $term if $term $operator $term else $term ~ $term * 2
    - $positive ** $small ** 2 $arithmetic -$small ** 2
  # Any types, so most are errors.
  mixed:
    - $any + $any
    - $any - $any
    - $any * $small
    - $any / $any
    - $any $relation $any
    - $scalar in $present
    - -$any
    - $any | abs
    - $any | round
    - $any | int
    - $any | float
    - $present | length
    - $present | list
    - $present | first
    - $any.upper()
    - $any[$scalar] | default('none')
    - $text.center($float)
    - $text.startswith($scalar)
    - $text.split($scalar)
