from edgeghost.cli.app import main

main()
