# Filters from Ansible and Helm that work on lists and mappings. «» mark outside text.
- template: "{% for k, v in (outside | from_json).items() %}{{ k }}={{ v[0] }}{% endfor %}"
  outside: '{"a": ["b"]}'
  output: "«a»=«b»"
- {template: "{{ 'a: [1, yes]' | from_yaml }} {{ '' | from_yaml }} {{ '{' | from_json(default=[]) }}", output: "{'a': [1, True]} None []"}
- {template: "{{ '\\n[1' | from_json }}", error: "main:1:4: from_json: line 2 of the text: invalid JSON: incomplete JSON"}
- {template: "{{ 'secret: 1\\nsecret: 2' | from_yaml }}", error: "main:1:4: from_yaml: line 2 of the text: duplicate key"}
- {template: "{{ 'a\\n---\\nb' | from_yaml }}", error: "main:1:4: from_yaml: line 3 of the text: a second document"}
- template: "{{ {'b': [1], 'a': 'é'} | to_json(sort_keys=true) }} {{ {'b': [1]} | to_json(indent=1) }}"
  output: "{\"a\":\"é\",\"b\":[1]} {\n \"b\": [\n  1\n ]\n}"
- {template: "{{ {'a': [1, 'no'], 'b': {}} | to_yaml }}", output: "a:\n  - 1\n  - \"no\"\nb: {}\n"}
- template: "{{ data | combine({'m': {'y': 2}}, missing, {'n': 1}) }} {{ [data, {'m': {'y': 2}}] | combine(recursive=true) }} {{ data }}"
  data: {m: {x: 1}}
  output: "{'m': {'y': 2}, 'n': 1} {'m': {'x': 1, 'y': 2}} {'m': {'x': 1}}"
- template: "{% for how in ['replace', 'keep', 'append', 'prepend'] %}{{ ({'l': [1]} | combine({'l': [2]}, list_merge=how)).l }}{% endfor %}"
  output: "[2][1][1, 2][2, 1]"
- {template: "{{ {} | combine('a') }}", error: "main:1:4: combine: needs a mapping, not string"}
- template: "{{ {'a': 1} | dict2items }} {{ [{'name': 'a', 'value': 1}] | items2dict(key_name='name') }}"
  output: "[{'key': 'a', 'value': 1}] {'a': 1}"
- {template: "{{ [{'key': 1}] | items2dict }}", error: "main:1:4: items2dict: an item lacks its key or its value"}
- template: "{{ [1, [none, [2]]] | flatten }} {{ [1, [none, [2]]] | flatten(1, skip_nulls=false) }} {{ [1, 2, 3] | zip('ab', [4, 5, 6]) }}"
  output: "[1, 2] [1, None, [2]] [[1, 'a', 4], [2, 'b', 5]]"
- template: "{{ ['a', 'A', 'a'] | union([{}, 'A']) }} {{ [3, 1, 3, 2] | intersect([2, 3]) }} {{ [3, 1, 1] | difference([3]) }}"
  output: "['a', 'A', {}] [3, 2] [1]"
- {template: "{{ [{'l': [1]}, {'l': [2]}, {}] | selectattr('l', 'contains', 2) }}", output: "[{'l': [2]}]"}
