render:
  - |-
    {{ 'hELLO wORLD' | capitalize }} {{ "it's a-b (c)d_e" | title }} {{ 12 | upper }}
  - "[{{ 'ab' | center(5) }}][{{ 'a' | center(4) }}][{{ 'abc' | center(2) }}] {{ '' | center | length }}"
  - |-
    {{ 'a\nb\n\nc\n' | indent }}
  - |-
    {{ 'a\r\n\nb\n' | indent('> ', first=true, blank=true) }}
  - |-
    [{{ '' | indent(2, true) }}][{{ '\n' | indent(-1) }}]
  - "{{ 'abc' | replace('', '-') }} {{ 'aaa' | replace('a', 1, count=2) }} {{ 101 | replace(1, 2) }} {{ '' | replace('', 'x') }}"
  - |-
    [{{ ' \t a b \n' | trim }}][{{ 'xyaxy' | trim('yx') }}]
  - "{{ 'one two three four' | truncate(9) }} {{ 'one two three four' | truncate(9, true) }}"
  - "{{ 'one two three' | truncate(9) }} {{ 'one two three' | truncate(9, end='…', leeway=0) }}"
  - "{{ 'one, two_2 thrée-4' | wordcount }} {{ '' | wordcount }}"
  - |-
    {{ 'the quick brown fox jumps\n\nover it' | wordwrap(10) }}
  - "{{ 'a-very-long-host-name.example.test' | wordwrap(8, wrapstring='|') }}"
  - "{{ 'abcdefghijk lm' | wordwrap(4, false) }} {{ 'ab-cd ef-gh' | wordwrap(4, break_on_hyphens=false) }}"
  - "{{ '  lead   and--dash trail  ' | wordwrap(7) }}"
  - "{{ 'a b/c?d=é&~' | urlencode }} {{ 1.5 | urlencode }} {{ none | urlencode }}"
  - "{{ {'a b': 'c/d', 'n': 1} | urlencode }} {{ [('a', 1), ('a', 2)] | urlencode }}"
  - |-
    {{ {'b': [1, 2.0, none], 'a': "<'é😀&>\n", 'c': {}} | tojson }}
  - "{{ {'b': [1, []], 'a': {'c': true}} | tojson(indent=2) }} {{ {2: 1, 1: 2} | tojson }}"
  - "{{ 'a' | safe }} {{ [1] | string | length }}"
fail:
  - "{{ 'abc' | truncate(2) }}"
  - "{{ 'abc' | wordwrap(0) }}"
  - "{{ 'a' | center('b') }}"
  - "{{ 'a' | replace('a') }}"
  - "{{ 'a' | trim(nope=1) }}"
  - "{{ missing | upper }}"
  - "{{ missing | tojson }}"
  - "{{ [1] | urlencode }}"
