from pdpsim.cli.main import main

main(prog_name="pdpsim")
