"""From a PDF's pages to Markdown. pdfium is not thread-safe, so only a worker imports these modules."""
