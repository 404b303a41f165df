"""One builder for each section of the page; its template has the same name."""
