"""A small shop: one page, and a cart that the server prices."""

import json
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

PRICES = {"Green tea": 4.50, "Teapot": 24.00, "Two cups": 11.00}
VAT = 0


class Shop(SimpleHTTPRequestHandler):
    def __init__(self, *args):
        super().__init__(*args, directory="static")

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/api/cart":
            return super().do_GET()
        net = sum(PRICES[item] for item in parse_qs(url.query).get("item", []))
        cart = {"prices": PRICES, "vat": net * VAT, "total": net * (1 + VAT)}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        return self.wfile.write(json.dumps(cart).encode())


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Shop).serve_forever()
