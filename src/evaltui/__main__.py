from evaltui.cli.main import program

program()
