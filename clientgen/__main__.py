"""`python -m clientgen` rewrites the generated code of both clients. The TypeScript client needs `npm`."""

import subprocess

from clientgen import python, typescript
from clientgen.operations import load_document


def main() -> None:
    subprocess.run(["npm", "install", "--silent"], cwd=typescript.PACKAGE, check=True)
    for language in (python, typescript):
        for path, text in language.generate(load_document()).items():
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
