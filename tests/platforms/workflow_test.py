import os

from harness import BUILD, ROOT, CommandTest


class Workflows(CommandTest):
    def test_they_pass_actionlint(self):
        script = 'source "$0/scripts/environment.sh" && environment actionlint "$0/scripts/actionlint-environment.yml"'
        folder = self.execute("bash", "-c", script, ROOT, **os.environ).stdout.strip()
        workflows = sorted((ROOT / ".github/workflows").glob("*.yml"))
        self.assertTrue(workflows)
        shellcheck = BUILD / "lib/lanewise/tools/bin/shellcheck"
        self.assertEqual(self.execute(f"{folder}/bin/actionlint", "-shellcheck", shellcheck, *workflows).stdout, "")
