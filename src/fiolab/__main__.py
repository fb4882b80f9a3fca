from fiolab.cli.main import main

main()
