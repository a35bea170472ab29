render:
  - "{{ 'aébéc'.find('é', 2) }} {{ 'aébéc'.rfind('é') }} {{ 'abc'.find('x') }} {{ 'abc'.find('', 4) }} {{ 'abc'.rindex('c', -1) }}"
  - "{{ 'aaaa'.count('aa') }} {{ 'aé'.count('') }} {{ 'abab'.count('b', 0, -1) }}"
  - "{{ 'a=b=c'.partition('=') }} {{ 'a=b=c'.rpartition('=') }} {{ 'a'.partition('=') }} {{ 'a'.rpartition('=') }}"
  - "{{ ' a b  c '.split(none, 1) }} {{ ' a b  c '.rsplit(maxsplit=1) }} {{ ''.split() }} {{ ''.split(',') }}"
  - "{{ 'a::b::c'.rsplit('::', 1) }} {{ 'aaa'.rsplit('aa') }} {{ 'a,b'.split(sep=',', maxsplit=0) }}"
  - |-
    {{ 'a\r\nb\rc\n\n'.splitlines() }} {{ 'a\r\nb'.splitlines(true) }}
  - "{{ '*.a.b'.removeprefix('*.') }} {{ 'a/'.removesuffix('/') }} {{ 'a'.removeprefix('b') }}"
  - |-
    {{ "it's 2nd x-y".title() }} {{ 'aB c'.capitalize() }} {{ 'aB'.swapcase() }}
  - "{{ '-5'.zfill(4) }} {{ 'é'.zfill(3) }} {{ ''.zfill(1) }} {{ 'a'.ljust(3, '.') }}{{ 'b'.rjust(3) }}{{ 'c'.center(4, 'é') }}"
  - "{{ '12'.isdigit() }} {{ ''.isdigit() }} {{ '-1'.isnumeric() }} {{ 'a1'.isalnum() }} {{ 'a1'.isalpha() }} {{ 'é'.isascii() }}"
  - |-
    {{ ' \n'.isspace() }} {{ 'Ab Cd'.istitle() }} {{ 'AB'.istitle() }} {{ 'a-b'.islower() }} {{ 'A1'.isupper() }}
  - "{{ 'abc'.startswith('b', 1) }} {{ 'abc'.endswith('b', 0, 2) }} {{ 'abc'.endswith(()) }}"
  - "{{ 'xxaxx'.lstrip('x') }} {{ 'xxaxx'.rstrip('x') }} {{ ' a '.strip(none) }} {{ ' a'.strip('') }}"
  - "{{ 'aaa'.replace('a', 'b', 0) }} {{ 'ab'.replace('', '-', 2) }} {{ ','.join('ab') }}"
fail:
  - "{{ 'a'.index('b') }}"
  - "{{ 'a'.split('') }}"
  - "{{ 'a'.partition('') }}"
  - "{{ 'a'.ljust(3, 'xy') }}"
  - "{{ 'a'.find(1) }}"
  - "{{ 'a'.replace('a', 1) }}"
  - "{{ 'a'.strip(1) }}"
  - "{{ 'a'.uper() }}"
