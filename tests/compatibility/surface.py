"""The public names of the commands and the API, each as one line of text."""

from argparse import SUPPRESS, _SubParsersAction

from django.core.management import get_commands, load_command_class

from benchwright.cli import PRODUCT_COMMANDS


def parser_of(name):
    return load_command_class(get_commands()[name], name).create_parser("benchwright", name)


def command_names():
    def within(path, parser):
        own = [a for a in parser._actions if a.help != SUPPRESS and a.dest != "help"]
        places = [a for a in own if not a.option_strings and not isinstance(a, _SubParsersAction)]
        yield from (
            f"{path} #{at} {action.metavar or action.dest}" for at, action in enumerate(places)
        )
        yield path
        for action in own:
            if isinstance(action, _SubParsersAction):
                for verb, inner in action.choices.items():
                    yield from within(f"{path} {verb}", inner)
                continue
            for flag in action.option_strings:
                yield f"{path} {flag}"
                yield from (
                    f"{path} {flag} {c}" for c in action.choices or [] if isinstance(c, str)
                )

    return {line for name in PRODUCT_COMMANDS for line in within(name, parser_of(name))}


def api_names(schema):
    def fields(path, node, seen=()):
        if (name := node.get("$ref", "").rpartition("/")[2]) and name not in seen:
            yield from fields(path, schema["components"]["schemas"][name], (*seen, name))
        for inner in [
            *node.get("allOf", []),
            *node.get("oneOf", []),
            *filter(None, [node.get("items")]),
        ]:
            yield from fields(path, inner, seen)
        yield from (f"{path}={value}" for value in node.get("enum", []))
        for key, inner in node.get("properties", {}).items():
            yield f"{path}.{key}"
            yield from fields(f"{path}.{key}", inner, seen)

    names = set()
    for route, operations in schema["paths"].items():
        for method, operation in operations.items():
            names.add(where := f"{method} {route}")
            names |= {f"{where} ?{each['name']}" for each in operation.get("parameters", [])}
            bodies = {"request": operation.get("requestBody", {}), **operation["responses"]}
            for part, body in bodies.items():
                for content in body.get("content", {}).values():
                    names.update(fields(f"{where} {part} ", content["schema"]))
    return names
