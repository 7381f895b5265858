"""Facts, and the graph made from them. Nothing here touches a network or a clock."""
