# Graphviz judges the text of control-flow graphs.
apt-get install -y -qq --no-install-recommends graphviz
