"""The least that a Textual app can be: the baseline for start-up."""

from textual.app import App
from textual.widgets import Footer, Static


class Bare(App):
    def compose(self):
        yield Static("Painted")
        yield Footer()


Bare().run()
