"""The readers of machine code, on listings short enough to count by eye."""

import unittest

from machine_code import amd_loads_in_flight, instructions_per_hmma, nvidia_loads_in_flight


def on_nvidia(*lines: str) -> int:
    return nvidia_loads_in_flight("".join(f"  /*0010*/   {line} ;\n" for line in lines))


def on_amd(*lines: str) -> int:
    return amd_loads_in_flight("".join(f"\t{line}\n" for line in lines))


class LoadsInFlight(unittest.TestCase):
    def test_nvidia_counts_wide_loads_up_to_a_use_or_a_jump(self) -> None:
        first, second = "LDG.E.128 R4, [R2.64]", "@P0 LDG.E.128.CONSTANT R8, [R2.64+0x10]"
        self.assertEqual(on_nvidia(first, "FADD R0, R1, R12", "@P1 BRA `(.L_x_1)", second), 2)
        self.assertEqual(on_nvidia(first, "FADD R0, R1, R7", second), 1)
        self.assertEqual(on_nvidia(first, "BRA `(.L_x_1)", second), 1)
        self.assertEqual(on_nvidia("LDG.E.64 R4, [R2.64]", "LDS.128 R8, [R0]"), 0)

    def test_amd_counts_wide_loads_that_no_wait_has_covered(self) -> None:
        wide, narrow = "global_load_b128 v[0:3], v4, s[0:1]", "global_load_ushort v0, v4, s[0:1]"
        self.assertEqual(on_amd(wide, narrow, "s_waitcnt lgkmcnt(0)", "global_load_dwordx4 v[4:7], v4, s[0:1]"), 2)
        self.assertEqual(on_amd(wide, wide, "s_waitcnt vmcnt(1)", wide), 2)
        self.assertEqual(on_amd(wide, "s_waitcnt vmcnt(0)", wide, "s_branch .LBB0_2", wide), 1)
        self.assertEqual(on_amd(narrow, "s_load_b128 s[0:3], s[0:1]"), 0)


class MainLoop(unittest.TestCase):
    def test_only_the_innermost_loop_around_the_matrix_instructions_counts(self) -> None:
        lines = [".L_x_0:", "MOV", ".L_x_1:", "HMMA", "@P0 BRA `(.L_x_2)", "LDSM", ".L_x_2:", "HMMA"]
        lines += ["@P1 BRA `(.L_x_1)", ".L_x_3:", "BRA `(.L_x_3)", "BRA `(.L_x_0)"]
        listing = "".join(f"{line}\n" if line.endswith(":") else f"  /*0010*/  {line} ;\n" for line in lines)
        self.assertEqual(instructions_per_hmma(listing), 2.5)


if __name__ == "__main__":
    unittest.main()
