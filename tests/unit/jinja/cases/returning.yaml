# Macros that give a value. «» mark outside text.
- template: "{% macro pair(a) %}ignored{% return a, [1] %}never{% endmacro %}{% set x, y = pair(outside) %}{{ x }} {{ y + [2] }}"
  outside: b
  output: "«b» [1, 2]"
- template: >-
    {% macro find(rows) %}{% for row in rows %}{% with %}{% for n in row if n > 1 %}{% return n %}{% endfor %}{% endwith %}{% endfor %}{% endmacro -%}
    {{ find([[1], [2, 3], [4]]) }} {{ find([[1]]) is none }}
  output: "2 True"
- template: "{% macro f(n) %}{% for _ in [] %}{% else %}{% return n * f(n - 1) if n else 1 %}{% endfor %}{% endmacro %}{{ f(5) }}"
  output: "120"
- template: "{% macro outer() %}{% macro inner() %}{% return 1 %}{% endmacro %}<{{ inner() }}>{% endmacro %}{{ outer() }}"
  output: "<1>"
- {template: "{% return 1 %}", error: "main:1:4: 'return' must be in a macro's own body"}
- {template: "{% macro m() %}{% set t %}{% return 1 %}{% endset %}{% endmacro %}", error: "main:1:30: 'return' must be in a macro's own body"}
- {template: "{% macro m() %}{% for x in y recursive %}{% return 1 %}{% endfor %}{% endmacro %}", error: "main:1:45: 'return' must be in a macro's own body"}
