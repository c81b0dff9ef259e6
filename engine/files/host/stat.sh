# Describes one path, or prints nothing if it is missing.

p_missing || p_describe "$p_path"
