# By the topics of docs/functions.md. `tactile` is Tactile's output, or null for an error; Jinja2 gives something else.
Missing values:
  - {template: "{{ data.no.items() }} {{ data.no | int }} {{ data.no | dictsort }}", data: {}, tactile: "[] 0 []"}
  - {template: "{{ data.no is callable }}", data: {}, tactile: "False"}
  - {template: "{{ ('a' if false) ~ 'b' }}", tactile: null}
"Null":
  - {template: "{% for x in none %}x{% endfor %}{{ none | length }} {{ 1 in none }}", tactile: "0 False"}
Keys and methods:
  - {template: "{{ data.items }}", data: {items: [1]}, tactile: "[1]"}
  - {template: "{{ 'a'.upper is defined }}", tactile: "False"}
  - {template: "{{ '{0.a}'.format({'a': 1}) }}", tactile: "1"}
Unknown names:
  - {template: "{% if false %}{{ 1 | nope }}{% endif %}", tactile: null}
Sequences:
  - {template: "{{ (1, 2) ~ range(2) ~ [1] | map('abs') | length }}", tactile: "[1, 2][0, 1]1"}
  - {template: "{{ '%s-%s' % [1, 2] }}", tactile: "1-2"}
  - {template: "{{ ['a', [1]].grouper }}", tactile: a}
Read-only values:
  - {template: "{% do data.append(1) %}", data: [], tactile: null}
  - {template: "{% set l = [] %}{% do l.append(l) %}", tactile: null}
Loops:
  - {template: "{% set l = [1] %}{% for x in l %}{{ x }}{% do l.append(2) if x == 1 %}{% endfor %}", tactile: "1"}
  - {template: "{% for x in [1] %}{% break %}{% else %}else{% endfor %}", tactile: ""}
Unicode:
  - {template: "{{ 'é' | upper }} {{ 'é'.isalpha() }} {{ '\u00a0' | trim | length }} {{ '€' | wordcount }}", tactile: "é False 1 1"}
  - {template: "{{ ['\u00a0'] }}", tactile: "['\u00a0']"}
Numbers:
  - {template: "{{ 2 ** 64 }}", tactile: null}
  - {template: "{{ '99999999999999999999' | int(-1) }}", tactile: "-1"}
  - {template: "{{ (-1) ** 0.5 }}", tactile: null}
  - {template: "{{ 'inf' | float | tojson }}", tactile: "null"}
Order:
  - {template: "{{ ['a', 1, none, [0]] | sort }}", tactile: "[None, 1, 'a', [0]]"}
  - {template: "{{ [{}] | sort }}", tactile: null}
  - {template: "{{ [[1], [1], {}, {}] | unique }} {{ [1] in {} }}", tactile: "[[1], {}] False"}
Arguments:
  - {template: "{{ ','.join([1, 2]) }} {{ 12 | indent }} {{ 'a'.strip(chars='a') }}", tactile: "1,2 12 "}
  - {template: "{{ [1] | batch(0) }}", tactile: null}
  - {template: "{{ 1.5 | round(none) }}", tactile: null}
Identity:
  - {template: "{{ data.a is sameas data.b }}", data: {a: [1], b: [1]}, tactile: "True"}
Objects as text:
  - {template: "{{ namespace(a=1) }}", tactile: "{'a': 1}"}
  - {template: "{% macro m() %}{% endmacro %}{{ m }}", tactile: null}
Left out:
  - {template: "{{ 'a' | escape }}", tactile: null}
  - {template: "{{ [1] | random }}", tactile: null}
  - {template: "{{ '%a' % 1 }}", tactile: null}
  - {template: "{{ '{:n}'.format(1) }}", tactile: null}
  - {template: "{{ 'a'.encode() }}", tactile: null}
