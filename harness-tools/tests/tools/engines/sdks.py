"""Holds requests and replies to a vendor's own SDK, and then sends the first request through it.

Reads {"format", "requests", "replies"} from stdin, and prints each mismatch. The SDK finds its key,
its headers and its server, which is the test's own, in the environment.
"""

import collections.abc
import json
import sys
import types
from typing import Annotated, Any, Literal, Required, Union, get_args, get_origin

import pydantic
from typing_extensions import (
    get_type_hints,
    is_typeddict,
)


def mismatches(value: Any, kind: Any, path: str) -> list[str]:
    """Stricter than the SDKs, which send and accept fields that their types lack."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return mismatches(value, arguments[0], path)
    if origin in (Union, types.UnionType):
        return min((mismatches(value, each, path) for each in arguments), key=len)
    if origin is Literal:
        return [] if value in arguments else [f"{path} is not one of {arguments}"]
    if isinstance(value, dict) and origin is dict:
        return [it for name in value for it in mismatches(value[name], arguments[1], f"{path}.{name}")]
    if isinstance(value, list) and origin in (list, collections.abc.Iterable, collections.abc.Sequence):
        return [it for at, item in enumerate(value) for it in mismatches(item, arguments[0], f"{path}[{at}]")]
    if isinstance(value, dict) and is_typeddict(kind):
        hints = get_type_hints(kind, include_extras=True)
        required = {name for name, hint in hints.items() if get_origin(hint) is Required}
        return field_mismatches(value, get_type_hints(kind), required, path)
    if isinstance(value, dict) and origin is None and issubclass(kind, pydantic.BaseModel):
        kind.model_rebuild()
        required = {name for name, field in kind.model_fields.items() if field.is_required()}
        fields = {name: field.annotation for name, field in kind.model_fields.items()}
        return field_mismatches(value, fields, required, path)
    fits = kind in (object, type(value)) or (kind, type(value)) == (float, int)
    return [] if fits else [f"{path} is no {kind}"]


def field_mismatches(value: dict[str, Any], fields: dict[str, Any], required: set[str], path: str) -> list[str]:
    found = [f"{path}.{name} is missing" for name in required - value.keys()]
    for name, item in value.items():
        known = name in fields
        found += mismatches(item, fields[name], f"{path}.{name}") if known else [f"{path}.{name} is unknown"]
    return found


def definitions(format_name: str) -> tuple[Any, Any, Any]:
    """The request's type, the reply's, and what sends the one for the other."""
    if format_name == "messages":
        import anthropic
        from anthropic.types import Message, message_create_params

        return message_create_params.MessageCreateParamsNonStreaming, Message, anthropic.Anthropic().messages

    import openai
    from openai.types.chat import ChatCompletion, completion_create_params
    from openai.types.responses import Response, response_create_params

    if format_name == "responses":
        return response_create_params.ResponseCreateParamsNonStreaming, Response, openai.OpenAI().responses
    return completion_create_params.CompletionCreateParamsNonStreaming, ChatCompletion, openai.OpenAI().chat.completions


def main() -> None:
    given = json.load(sys.stdin)
    request, reply, client = definitions(given["format"])
    for name, kind in (("requests", request), ("replies", reply)):
        for mismatch in mismatches(given[name], list[kind], name):
            print(mismatch)
    client.create(**given["requests"][0])


main()
