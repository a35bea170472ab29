# Where Tactile means to differ from Jinja2, and what it adds.
- template: "{{ data.items }} {{ data.get('get') }} {{ data.items() | length }}"
  data: {items: [1], get: 2}
  output: "[1] 2 2"
- template: "{% for x in data.nothing %}x{% endfor %}{% for x in data.missing.deeper %}x{% endfor %}{{ data.missing.get('a', 1) }}"
  data: {nothing: null}
  output: "1"
- template: "{% include_glob 'a-*' %}{% include_glob 'none-*' %}"
  snippets: {a-2: "2", a-1: "1", b-1: b}
  output: "12"
- template: "{{ 'hi' | b64encode }} {{ 'aGk=' | b64decode }} {{ {'a': [1, none]} | to_json }} {{ ('' | hash('sha256'))[:8] }}"
  output: 'aGk= hi {"a":[1,null]} e3b0c442'
- template: "{{ 'abc' is match('b') }} {{ 'abc' is search('b') }} {{ 1 is search('1') }}"
  output: "False True False"
- template: "{{ '-a.b c(#' | regex_escape }}"
  output: '\055a\.b\040c\050\043'
