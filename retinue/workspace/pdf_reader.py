"""Extracts text from a PDF on stdin. It runs as a subprocess, because even a small PDF can exhaust time and memory."""

import json
import resource
import sys
from contextlib import suppress
from io import BytesIO

from pypdf import PdfReader

MEMORY_BYTES = 2**30

if __name__ == "__main__":
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    reader, first, last = PdfReader(BytesIO(sys.stdin.buffer.read())), int(sys.argv[1]), int(sys.argv[2])
    texts = [page.extract_text() for page in reader.pages[first:last]]
    json.dump({"pages": len(reader.pages), "is_encrypted": reader.is_encrypted, "texts": texts}, sys.stdout)
