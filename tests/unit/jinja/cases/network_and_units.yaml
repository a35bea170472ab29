- template: "{{ ['10.0.0.1', '::1', '10.0.0.0/8', '10.0.0', '010.0.0.1', '10.0.0.1\\x00 x', ' ::1', 1] | select('ip') }}"
  output: "['10.0.0.1', '::1']"
- {template: "{{ '::1' is ipv4 }} {{ '::1' is ipv6 }} {{ '1.2.3.4' is ipv4 }} {{ missing is ip }}", output: "False True True False"}
- template: "{{ ['10.0.0.1/8', 'fd00::/128', '10.0.0.0/33', '10.0.0.0/', '10.0.0.0/-1', '10.0.0.0/8 ', '::1'] | select('cidr') }}"
  output: "['10.0.0.1/8', 'fd00::/128']"
- template: "{{ ['10.127.0.1', '10.128.0.1', '10.0.0.0/9', '10.0.0.0/8', 'fd00::1', 'a00::', 'x'] | select('in_network', ['10.0.0.0/9', 'fc00::/7']) }}"
  output: "['10.127.0.1', '10.0.0.0/9', 'fd00::1']"
- {template: "{{ '::1' is in_network('x') }}", error: "main:1:4: in_network: a network is not of the form 10.0.0.0/8 or fd00::/8"}
- template: "{{ ('HTTPS://me:p@ss@Example.test:8443/a/b?c=d#e' | urlsplit).values() }}"
  output: "['https', 'me:p@ss@Example.test:8443', 'me', 'p@ss', 'example.test', 8443, '/a/b', 'c=d', 'e']"
- template: "{{ 'http://[::1]' | urlsplit('hostname') }} {{ ('/a?' | urlsplit).values() }} {{ 'a%2Fb+%zz%4' | urldecode }}"
  output: "::1 ['', '', None, None, None, None, '/a', '', ''] a/b %zz%4"
- {template: "{{ 'http://a:99999' | urlsplit }}", error: "main:1:4: urlsplit: the URL's port is not a number up to 65535"}
- template: "{{ ['30', 1.1, '500ms', '1m30s', '7d', '1us', 0] | map('milliseconds') }} {{ ['1ms', '365d'] | map('seconds') }}"
  output: "[30000, 1100, 500, 90000, 604800000, 1, 0] [1, 31536000]"
- {template: "{{ ['', '-1s', '1 s', '1e3', none, '9' * 30] | map('seconds', none) | unique }}", output: "[None]"}
- {template: "{{ 'soon' | seconds }}", error: "main:1:4: seconds: the value is not a duration such as 30, 500ms, 1m30s or 7d"}
- template: "{{ [512, '8k', '10m', '1.5GiB', '2 MB', '0', '1x', '-1', '1ib'] | map('human_to_bytes', none) }}"
  output: "[512, 8192, 10485760, 1610612736, 2097152, 0, None, None, None]"
- template: "{{ ['250m', '64Mi', '1.1k', '2e3', '1E', -3, '1K', '9Ei'] | map('quantity', none) }}"
  output: "[0.25, 67108864, 1100, 2000, 1000000000000000000, -3, None, None]"
- template: "{{ '3.10' is version('3.4', '>') }} {{ 'v3.4.0+x' is version('3.4') }} {{ '3.4-dev9' is version('3.4', 'lt') }} {{ '3.4-dev10' is version('3.4-dev9', '<=') }}"
  output: "True True True False"
- {template: "{{ '3.x' is version('3') }}", error: "main:1:4: version: the text is not a version such as 3.2, v1.30.4 or 3.4-dev5"}
