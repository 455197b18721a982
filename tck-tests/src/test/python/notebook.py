"""Uses the installed kernel `heddle` through Jupyter's own client; JupyterTest runs it."""

import base64
import struct
import unittest

from jupyter_client.manager import start_new_kernel
from jupyter_client.session import Session

PATIENCE = 300

# A work-item of this kernel never ends, since the sequence stays between 0 and 1.
ENDLESS = """kernel spin[i](rw v) { while v[i] < 2 { v[i] = 3.9 * v[i] * (1 - v[i]) } }
spin(full(64, 5.0))
print("started")
spin(full(64, 0.3))"""


class KernelTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.manager, cls.client = start_new_kernel(
            kernel_name="heddle", startup_timeout=PATIENCE, extra_arguments=["--backend=cpu"]
        )

    @classmethod
    def tearDownClass(cls):
        process = cls.manager.provisioner.process
        try:
            cls.client.shutdown()
            assert process.wait(PATIENCE) == 0, "the kernel did not end cleanly"
        finally:
            process.kill()
            cls.client.stop_channels()
            cls.manager.cleanup_resources()

    def execute(self, code, watch=lambda _: None, **options):
        """The reply, and the outputs with their kinds."""
        outputs = []

        def keep(message):
            if message["msg_type"] not in ("status", "execute_input"):
                outputs.append({"kind": message["msg_type"], **message["content"]})
                watch(outputs[-1])

        reply = self.client.execute_interactive(code, output_hook=keep, timeout=PATIENCE, **options)
        return reply["content"], outputs

    def shown(self, code):
        reply, outputs = self.execute(code)
        self.assertEqual("ok", reply["status"], reply)
        return outputs[-1]["data"]

    def printed(self, code):
        return "".join(output["text"] for output in self.execute(code)[1])

    def ask(self, request, *arguments):
        return getattr(self.client, request)(*arguments, reply=True, timeout=PATIENCE)["content"]

    def test_it_describes_itself(self):
        info = self.ask("kernel_info")
        self.assertEqual(("ok", ".hed"), (info["status"], info["language_info"]["file_extension"]))
        self.assertEqual([], self.ask("history")["history"])
        self.assertEqual({}, self.ask("comm_info")["comms"])

    def test_values_show_as_in_the_repl(self):
        self.assertEqual({"text/plain": "i64 3"}, self.shown("1 + 2"))
        self.assertEqual({"text/plain": '"<b>"'}, self.shown('"<b>"'))
        self.assertEqual({"text/plain": "f64[0] []"}, self.shown("zeros(0)"))
        self.assertEqual([], self.execute("none")[1])

    def test_arrays_are_html(self):
        cube = self.shown("reshape(arange(8), (2, 2, 2))")["text/html"]
        self.assertIn("<code>i64[2, 2, 2]</code>", cube)
        self.assertIn("<tr><th>1, 0</th><td>4</td><td>5</td></tr>", cube)
        self.assertIn("<td>1.0-2.0j</td>", self.shown("[1 - 2j]")["text/html"])

    def test_large_values_are_abridged(self):
        matrix = self.shown("reshape(arange(1000000), (1000, 1000)).T")["text/html"]
        self.assertEqual(11 * 11, matrix.count("<td>"))
        self.assertIn("<td>4999</td><td>…</td><td>995999</td>", matrix)
        rows = self.shown("table({n: arange(100000)})")["text/plain"].splitlines()
        self.assertEqual((13, "99999  99999"), (len(rows), rows[-1]))

    def test_text_stays_text(self):
        html = self.shown('table(record(("<i>", "v"), (("<b>&amp;",), [[1, 2]])))')["text/html"]
        self.assertIn("<th>&lt;i&gt;</th>", html)
        self.assertIn("<td>&lt;b&gt;&amp;amp;</td><td>[1, 2]</td>", html)
        self.assertIn('"white-space: pre">a  b</td>', self.shown('table({s: ("a  b",)})')["text/html"])

    def test_figures_keep_their_place_among_lines(self):
        _, outputs = self.execute('f = plot([1, 2], [3, 4])\nprint("é😀")\nprint(f)\nprint("after")\nf')
        kinds = [output.get("text", output["kind"]) for output in outputs]
        self.assertEqual(["é😀\n", "display_data", "after\n", "execute_result"], kinds)
        png, size = base64.b64decode(outputs[1]["data"]["image/png"]), outputs[1]["metadata"]["image/png"]
        self.assertEqual((b"IHDR", 2 * size["width"], 2 * size["height"]), struct.unpack(">4sII", png[12:24]))

    def test_no_printed_line_is_lost(self):
        self.assertEqual(
            "".join(f"{i}\n" for i in range(20000)), self.printed("for i in range(20000) { print(i) }")
        )

    def test_an_error_has_its_caret_and_keeps_the_globals(self):
        reply, outputs = self.execute("kept = 7\n1 + zeros(2)[kept]")
        report = outputs[0]["traceback"]
        self.assertEqual(("error", report), (reply["status"], reply["traceback"]))
        self.assertRegex(report[0], rf"^input{reply['execution_count']}:2:\d+: error: index 7 is out of")
        self.assertEqual("zeros(2)[kept]", report[1][report[2].index("^") :])
        self.assertEqual("7\n", self.printed("print(kept)"))

    def test_deep_recursion_is_an_ordinary_error(self):
        reply, _ = self.execute("fn down(n) { return down(n + 1) + 1 }\ndown(0)")
        self.assertRegex(reply["traceback"][0], r"^input\d+:1:\d+: error: ")

    def test_an_interrupt_stops_a_compiled_kernel_and_the_waiting_cells(self):
        def interrupt(output):
            if output.get("text") == "started\n":
                self.client.execute("reached = true")
                self.manager.interrupt_kernel()

        self.execute("reached = false")
        reply, _ = self.execute(ENDLESS, interrupt)
        self.assertEqual("Interrupted", reply["ename"])
        self.assertEqual("Skipped", self.client.get_shell_msg(timeout=PATIENCE)["content"]["ename"])
        self.assertEqual("false\n", self.printed("print(reached)"))
        self.assertEqual("cpu\n", self.printed(":backend"))

    def test_a_silent_request_shows_and_counts_nothing(self):
        count = self.execute("1")[0]["execution_count"]
        reply, outputs = self.execute("print(1)\n2", silent=True)
        self.assertEqual(([], count), (outputs, reply["execution_count"]))

    def test_completion(self):
        self.execute("𝑝oint = {east: 1, north: 2}")
        for before, start, matches in [
            ('print("😀", cumsu', 11, ["cumsum"]),
            ("𝑝o", 0, ["𝑝oint"]),
            ("𝑝oint.", 6, ["east", "north"]),
            ("linalg.lst", 7, ["lstsq"]),
            (":ti", 0, [":time"]),
            ("1 # cumsu", 4, []),
        ]:
            reply = self.ask("complete", before + ")", len(before))
            found = reply["cursor_start"], reply["cursor_end"], reply["matches"]
            self.assertEqual((start, len(before), matches), found)

    def test_help(self):
        self.execute("kernel fill[i](write y) { y[i] = i }")
        for code, start in [
            ('"😀😀" + cu‸msum', "cumsum("),
            ('linalg.solve(abs(1), "(", ‸', "linalg.solve("),
            ("fill[4](‸", "kernel fill[i](y)"),
        ]:
            reply = self.ask("inspect", code.replace("‸", ""), code.index("‸"))
            self.assertEqual(start, reply["data"]["text/plain"][: len(start)])
        self.assertFalse(self.ask("inspect", "unheard_of")["found"])
        self.assertEqual(self.printed(":help sum"), self.printed("sum?"))

    def test_is_complete(self):
        for code, status, indent in [
            ("x = 1", "complete", ""),
            ("fn f() {\n    if true {", "incomplete", 8 * " "),
            (":time 1 +", "incomplete", ""),
            ("x = * 2", "invalid", ""),
        ]:
            self.client.is_complete(code)
            reply = self.client.get_shell_msg(timeout=PATIENCE)["content"]
            self.assertEqual((status, indent), (reply["status"], reply["indent"]), code)

    def test_a_request_with_another_key_is_dropped(self):
        self.execute("obeyed = false")
        socket = self.client.shell_channel.socket
        Session(key=b"another").send(socket, "execute_request", {"code": "obeyed = true"})
        self.assertEqual("false\n", self.printed("print(obeyed)"))


if __name__ == "__main__":
    unittest.main()
