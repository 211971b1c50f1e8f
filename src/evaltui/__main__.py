from evaltui.cli.main import main

main()
