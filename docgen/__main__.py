"""`python -m docgen` rewrites the generated reference pages and the OpenAPI file."""

from retinue.server import startup


def main() -> None:
    startup.set_up_django()
    from docgen import DOCS
    from docgen.reference import render_pages
    from retinue.core.api.schema import render_document

    for path, text in {**render_pages(), DOCS / "openapi.json": render_document()}.items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
