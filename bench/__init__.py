"""How long a change takes to reach traffic, beside the API write alone and beside Traefik."""
