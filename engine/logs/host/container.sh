l_container "$l_target" 000000000000
