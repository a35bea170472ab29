# Filters from Ansible and Helm that work on text. «» mark outside text.
- template: |-
    {{ 'a1 b22' | regex_search('[a-z]\\d{2}') }} {{ 'a' | regex_search('b') }} {{ 'A' | regex_search('a', ignorecase=true) }}
  output: "b22 None A"
- template: |-
    {{ 'k=v' | regex_search('(?P<key>\\w)=(\\w)(x)?', '\\2', '\\g<key>', '\\3') }}
  output: "['v', 'k', None]"
- template: |-
    {{ 'a1 b2' | regex_findall('\\d') }} {{ 'a1 b2' | regex_findall('(.)\\d') }} {{ 'a1 b' | regex_findall('(\\w)(\\d)?') }}
  output: "['1', '2'] ['a', 'b'] [['a', '1'], ['b', '']]"
- template: |-
    {{ 'a\nb' | regex_findall('^.', multiline=true) }} {{ 'aéb' | regex_replace('x*', '-') }} {{ 'axb' | regex_replace('x*', '-') }}
  output: "['a', 'b'] -a-é-b- -a--b-"
- template: |-
    {{ 'aaa' | regex_replace('a', 'b', count=2) }} {{ 'a b' | regex_replace(' ') }} {{ 'a' | regex_replace('(a)', '\\g<1>0\\\\\\n') }}
  output: "bba ab a0\\\n"
- template: |-
    {{ outside | regex_replace('^/(\\w+)/(.*)', '/\\2 \\1') }}
  outside: /api/v1
  output: "«»/«v1» «api»"
- template: "{{ 'ab' | regex_match('a') }} {{ 'ab' | regex_match('a|ab') }} {{ 'AB' is match('a', ignorecase=true) }}"
  output: "False True True"
- {template: "{{ 'a' | regex_replace('a', '\\\\1') }}", error: "main:1:4: regex_replace: the pattern has no such group"}
- {template: "{{ 'a' | regex_replace('a', '\\\\q') }}", error: "main:1:4: regex_replace: the replacement has an unknown escape"}
- {template: "{{ 'a' is search(outside) }}", outside: "(secret", error: "main:1:4: search: bad regular expression: missing )"}
- template: "{{ 'a' | hash('md5') }} {{ 'a' | hash }} {{ ('a' | hash('sha512'))[:16] }}"
  output: "0cc175b9c0f1b6a831c399e269772661 86f7e437faa5a7fce15d1ddcb9eaeaea377667b8 1f40fc92da241694"
- {template: "{{ 'a' | hash('crc') }}", error: "main:1:4: hash: the algorithm must be 'md5', 'sha1', 'sha256' or 'sha512'"}
- template: "{{ ['True', 'on', 1, 'NO', 0, none, missing] | map('bool') }} {{ 'ture' | bool(true) }} {{ missing | bool(true) }}"
  output: "[True, True, True, False, False, False, False] True True"
- {template: "{{ 'ture' | bool }}", error: "main:1:4: bool: the value is not true, yes, on, 1, false, no, off or 0"}
- {template: "{{ 1 | ternary('a', 'b') }}{{ none | ternary('a', 'b') }}{{ none | ternary('a', 'b', 'c') }}", output: abc}
- {template: "{{ '' | mandatory }}{{ 0 | required }} {{ 'a,b' | split(',') }}", output: "0 ['a', 'b']"}
- {template: "{{ missing | mandatory }}", error: "main:1:4: mandatory: the value is missing"}
- {template: "{{ '' | required('no host in ' ~ outside) }}", outside: secret, error: "main:1:4: required: no host in …"}
- {template: "{{ 'a'.uper() }}", error: "main:1:4: 'a'.uper: a value of type string has no method 'uper'; did you mean 'upper'?"}
- {template: "{{ '%s %-3s|' % ('a', outside) }} {{ '{:>3}'.format(outside) }}", outside: x, output: "a «x»  |   «x»"}
- {template: "{{ outside.format(1) }} {{ '{:{}>3}'.format(1, outside[0]) }}", outside: "#{:3}", output: "«#  1» «##»1"}
- {template: "{{ (outside ~ '\\nc') | indent(1) }}", outside: "a\nb", output: "«a\n» «b»\n c"}
- {template: "{{ 'a+' is regex }} {{ '(' is regex }} {{ '(?=a)' is regex }} {{ 1 is regex }}", output: "True False False False"}
