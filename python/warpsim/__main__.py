from warpsim_command import main

main()
