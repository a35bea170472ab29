"""Makes random expressions from the typed grammar in grammar.yaml."""

import random
import re
from pathlib import Path

import yaml

GRAMMAR = yaml.safe_load((Path(__file__).parent / "grammar.yaml").read_text())
DATA = GRAMMAR["data"]
HOLE = re.compile(r"\$(\w+);?")


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def template(self):
        kind = self.random.choices(list(GRAMMAR["printed"]), list(GRAMMAR["printed"].values()))[0]
        return "{{ " + self.expand(kind, self.random.randint(1, 3)) + " }}"

    def expand(self, kind, depth):
        if kind == "text":
            return repr("".join(self.random.choices(GRAMMAR["text"], k=self.random.randint(0, 9))))
        rules = GRAMMAR["rules"].get(kind)
        if rules and (depth > 0 or kind not in GRAMMAR["leaves"]):
            return "(" + self.fill(self.random.choice(rules), depth) + ")"
        return self.fill(self.random.choice(GRAMMAR["leaves"][kind]), 0)

    def fill(self, rule, depth):
        return HOLE.sub(lambda hole: self.expand(hole[1], depth - self.random.randint(1, 2)), rule)
