"""Runs a converter in a child process, so that no file can take more than its share of memory and time."""

import io
import json
import subprocess
import sys
import tempfile
from contextlib import suppress

from django.conf import settings

from accounts.errors import InvalidError
from brain.transfer.importers import converters, zips
from brain.transfer.importers.charsets import open_text
from brain.transfer.importers.converters import Converted
from brain.transfer.importers.files import File
from brain.transfer.importers.texts import tidy

# The name of each suffix's module in `converters`.
MARKUP_CONVERTERS = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".rst": "rst",
    **dict.fromkeys((".adoc", ".asciidoc"), "asciidoc"),
}
BINARY_CONVERTERS = {**dict.fromkeys((".docx", ".doc", ".odt", ".rtf", ".pptx", ".odp"), "office"), ".pdf": "pdf"}
DOCUMENT_CONVERTERS = MARKUP_CONVERTERS | BINARY_CONVERTERS
# Office wraps a protected file in its older format, as one stream with this name.
_COMPOUND_FILE, _ENCRYPTED_STREAM = b"\xd0\xcf\x11\xe0", "EncryptedPackage".encode("utf-16-le")


def _input(file: File, name: str) -> bytes:
    zips.check_unpacked(file.size)
    if name in MARKUP_CONVERTERS.values():
        with open_text(file) as text:
            return tidy(text.read()).encode()
    with file.open() as stream:
        data = stream.read()
    if data.startswith(_COMPOUND_FILE) and _ENCRYPTED_STREAM in data:
        raise InvalidError(converters.PROTECTED)
    # Most office formats are zips. The converter names any damage.
    with suppress(*zips.DAMAGE), zips.open_zip(io.BytesIO(data)) as archive:
        zips.check_unpacked(sum(member.file_size for member in archive.infolist()))
    return data


def converter_of(file: File) -> str:
    return BINARY_CONVERTERS.get(file.path.suffix.lower(), "workbook")


def convert(file: File, name: str) -> Converted:
    seconds, memory = settings.MAX_CONVERSION_SECONDS, settings.MAX_CONVERSION_BYTES
    # -P keeps the folder that is being imported off the module path.
    command = [sys.executable, "-P", "-m", converters.__name__, name, str(seconds), str(memory)]
    with tempfile.TemporaryFile() as output:
        done = subprocess.run(command, input=_input(file, name), stdout=output, stderr=subprocess.DEVNULL, check=False)
        if done.returncode:
            raise InvalidError(
                f"Converting it stopped: it is damaged, or needs over {seconds} seconds (BRAIN_MAX_CONVERSION_SECONDS)"
                f" or {memory:,} bytes of memory (BRAIN_MAX_CONVERSION_BYTES)."
            )
        if output.tell() > settings.MAX_JSON_BYTES:
            limit = f"{settings.MAX_JSON_BYTES:,} bytes at most (BRAIN_MAX_JSON_BYTES)"
            raise InvalidError(f"Its text may have {limit}: split it, or save a large sheet as CSV.")
        output.seek(0)
        result = json.load(output)
    if "error" in result:
        raise InvalidError(result["error"])
    return Converted(**result)
