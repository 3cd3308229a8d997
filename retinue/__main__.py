from retinue.server.cli import main

main(prog_name="retinue")
