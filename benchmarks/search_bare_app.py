"""The least that a search screen can be: an input, and a list that gets 20 new rows at each key."""

from textual.app import App
from textual.widgets import Input, OptionList


class Bare(App):
    CSS = "OptionList { height: 1fr; }"

    def compose(self):
        yield Input(placeholder=" Painted")
        yield OptionList(markup=False)

    def on_mount(self):
        self.query_one(Input).cursor_blink = False

    def on_input_changed(self, event):
        self.query_one(OptionList).set_options([f"{number} {event.value}" for number in range(20)])


Bare().run()
