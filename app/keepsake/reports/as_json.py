"""The audit as signed JSON, with one record on each line."""

import json
from typing import IO, Any

from keepsake.reports import seal, visible
from keepsake.reports.contents import Contents


def write(contents: Contents, stream: IO[bytes]) -> None:
    digest = seal.Digest()

    def put(key: str, value: Any) -> None:
        text = visible.json_text(json.dumps(value, ensure_ascii=False))
        digest.add(key, json.loads(text, parse_float=seal.number))
        stream.write(text.encode())

    stream.write(f'{{"{seal.HEADER}": '.encode())
    digest.begin(seal.HEADER, is_list=False)
    put(seal.HEADER, contents.header)
    for name, rows in contents.sections.items():
        stream.write(f',\n"{name}": ['.encode())
        digest.begin(name, is_list=True)
        for index, row in enumerate(rows()):
            stream.write(b",\n  " if index else b"\n  ")
            put(name, row)
        stream.write(b"\n]")
    sealed = {"digest": digest.hex(), "signature": seal.signature(contents.hasher, digest.hex())}
    stream.write(f',\n"{seal.SEAL}": {json.dumps(sealed)}}}\n'.encode())
