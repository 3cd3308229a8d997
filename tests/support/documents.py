"""Small images and PDFs, made on the spot."""

from io import BytesIO

from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def image(size=(40, 30), format="PNG"):
    Image.new("RGB", size, "teal").save(saved := BytesIO(), format)
    return saved.getvalue()


def pdf(*pages):
    def dictionary(**entries):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in entries.items()})

    font = dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = PdfWriter()
    for text in pages:
        page, drawing = writer.add_blank_page(600, 800), DecodedStreamObject()
        drawing.set_data(f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page.replace_contents(drawing)
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
    writer.write(saved := BytesIO())
    return saved.getvalue()
