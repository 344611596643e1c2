"""Talks to the C host."""

import subprocess

BLACK, WHITE = 0, 1


def sets_of(fen):
    """Black's pieces, White's and the kings, as the host reads them, and the side to move."""
    turn, *sides = fen.split(":")
    sets = {"B": 0, "W": 0, "K": 0}
    for side in sides:
        for piece in filter(None, side[1:].split(",")):
            bit = 1 << int(piece.lstrip("K")) - 1
            sets[side[0]] |= bit
            sets["K"] |= bit * piece.startswith("K")
    return " ".join(map(str, sets.values())), "BW".index(turn)


class Host:
    def __init__(self, system, program):
        self.system, self.messages = system, []
        # Programs for Windows pass text in the code page of the user's language.
        encoding = "cp1252" if system.is_windows else "utf-8"
        self.process = system.start(program, stdin=subprocess.PIPE, stderr=None, encoding=encoding)

    def ask(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        while (line := self.process.stdout.readline()).startswith("#"):
            self.messages.append(line)
        assert line, f"the host ended at {words}"
        return line.rstrip("\n")

    def numbers(self, *words):
        return [int(word) for word in self.ask(*words).split()]

    def load(self, name):
        assert self.ask("load", self.system.library(name)) == "1"
        return self

    def open(self, directory, layout=0, pieces=0):
        return self.ask("open", layout, pieces, self.system.path(directory)) == "1"

    def look_up(self, fen, conditional=0):
        return int(self.ask("lookup", *sets_of(fen), conditional))

    def command(self, text, handled=True):
        code, reply = self.ask("command", text).split("|")
        assert code == str(int(handled)), reply
        return reply

    def get_move(self, fen, seconds=0.1, info=0, more_info=0, hurried=0):
        """The claim, the board afterwards, the move, and the status line."""
        sets, turn = sets_of(fen)
        answer = self.ask("getmove", sets, 2 - turn, seconds, info, more_info, hurried)
        claim, board, move, status = answer.split("|")
        return ["draw", "win", "loss", "unknown"][int(claim)], board, move, status

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0
