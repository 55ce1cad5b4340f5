from albilich.cli.main import main

main()
