from keepsake.cli import main

main()
