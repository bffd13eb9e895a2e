"""Renders each template of QUESTIONS with each set of variables, in the environment that transformers makes."""

import json
import sys
import warnings
from datetime import datetime
from pathlib import Path

import jinja2
import jinja2.ext
import jinja2.sandbox


class Generation(jinja2.ext.Extension):
    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser):
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return jinja2.nodes.CallBlock(self.call_method("show"), [], [], body).set_lineno(line)

    def show(self, caller):
        return caller()


class RaisedError(Exception):
    pass


def raise_exception(message):
    raise RaisedError(message)


def tojson(value, ensure_ascii=False, indent=None, separators=None, sort_keys=False):
    return json.dumps(value, ensure_ascii=ensure_ascii, indent=indent, separators=separators, sort_keys=sort_keys)


def answer(template, variables):
    try:
        return {"text": template.render(variables)}
    except RaisedError as error:
        return {"error": "raised", "message": str(error)}
    except Exception as error:
        return {"error": repr(error)}


def answers(environment, source, variable_sets):
    try:
        template = environment.from_string(source)
    except Exception as error:
        return [{"error": repr(error)}] * len(variable_sets)
    return [answer(template, variables) for variables in variable_sets]


def main():
    warnings.simplefilter("ignore")
    environment = jinja2.sandbox.ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[Generation, jinja2.ext.loopcontrols]
    )
    environment.filters["tojson"] = tojson
    environment.globals["raise_exception"] = raise_exception
    environment.globals["strftime_now"] = lambda format: datetime.now().strftime(format)
    questions = json.loads(Path(sys.argv[1]).read_bytes())
    table = [answers(environment, source, questions["variables"]) for source in questions["templates"]]
    Path(sys.argv[2]).write_text(json.dumps(table))


if __name__ == "__main__":
    main()
