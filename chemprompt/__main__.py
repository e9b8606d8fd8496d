from chemprompt.cli import main

main()
