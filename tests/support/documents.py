"""A folder of documents in every format that is read."""

import docx
from fpdf import FPDF

GERMAN = [
    "Die Hausratversicherung ersetzt Schäden durch Leitungs-",
    "wasser bis zu einer Höhe von 50.000 Euro je Schadensfall.",
]


def write_documents(folder):
    folder.mkdir()
    pdf = FPDF()
    pdf.set_font("Helvetica")
    pdf.add_page()
    pdf.add_page()
    for line in GERMAN:
        pdf.cell(text=line, new_x="LMARGIN", new_y="NEXT")
    pdf.output(folder / "Hausrat_Komfort.pdf")
    word = docx.Document()
    word.add_heading("Theft")
    word.add_paragraph("A stolen bicycle is replaced only if it was locked to a fixed object at the time.")
    # The template's other styles take most of the time of reading the file.
    for style in [style for style in word.styles if not style.name.startswith(("Normal", "Heading"))]:
        style.delete()
    word.save(folder / "bicycle.docx")
    page = "<html><script>var unseen;</script><h1>Glass</h1><p>Broken windows are mended within five working days."
    (folder / "glass.html").write_text(page)
    (folder / "travel.md").write_text(
        "# Luggage\n\nLost luggage is paid for at its value on the day that it was lost.\n"
    )
    (folder / "pets.txt").write_bytes("Die Operation eines Hundes wird zu achtzig Prozent übernommen.".encode("cp1252"))
    scan = FPDF()
    scan.add_page()
    scan.output(folder / "scan.pdf")
    (folder / "broken.docx").write_bytes(b"PK\x03\x04 and no more")
    return folder
