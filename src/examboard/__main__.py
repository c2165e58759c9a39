from examboard.cli.app import main

main()
