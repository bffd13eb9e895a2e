"""The chat page of `lanewise serve`, as a user sees it."""

import unittest

from chromium import find_browser
from devtools import open_page
from scripted_model import MARKUP
from serving import ServerTest, wait_until

BLOCKS = "[...document.getElementById('log').children].map(block => [block.className, block.textContent])"


@unittest.skipUnless(find_browser(), "no Chromium; install it, or set LANEWISE_CHROMIUM")
class ChatPage(ServerTest):
    def ask(self, page, question):
        page.enter("message", question)
        wait_until(lambda: page.evaluate("document.getElementById('send').textContent") == "Send")
        return page.evaluate(BLOCKS)

    def test_a_conversation(self):
        server = self.serve(self.scripted(), "--api-key", "sesame", "--alias", "<i>model</i>", "--context", "1000000")
        page = self.enterContext(open_page(find_browser(), server.address))
        wait_until(lambda: page.evaluate("document.getElementById('key')?.hidden") is False)
        self.assertRegex(self.ask(page, "Hi!")[-1][1], "API key")
        page.enter("key", "sesame")
        wait_until(lambda: page.evaluate("document.getElementById('model').textContent") == "<i>model</i>")

        self.assertEqual(self.ask(page, "Hi!")[-2:], [["user", "Hi!"], ["assistant", "Hello there, friend"]])
        self.assertEqual(self.ask(page, "<u>a</u>&")[-2:], [["user", "<u>a</u>&"], ["assistant", MARKUP]])
        self.assertEqual(page.evaluate("document.querySelectorAll('img, b, i, u').length"), 0)
        self.assertIsNone(page.evaluate("window.ran"))
        self.assertEqual(self.ask(page, "?")[-2], ["thought", "I should look."])

        page.enter("message", "*")
        wait_until(lambda: "and on" in page.evaluate(BLOCKS)[-1][1])
        page.evaluate("document.getElementById('send').click()")
        key = {"Authorization": "Bearer sesame"}
        wait_until(lambda: "lanewise_requests_abandoned_total 1\n" in server.get("/metrics", headers=key))
        page.evaluate("document.getElementById('clear').click()")
        self.assertEqual(self.ask(page, "$"), [["user", "$"], ["assistant", "€"]])
