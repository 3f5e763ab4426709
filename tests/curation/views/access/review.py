EXPECTED = {
    "review": ("get", 200, 200),
    "undo": ("post", 302, 302),
    "row": ("get", 200, 200),
    "claim": ("post", 200, 200),
    "draft": ("post", 200, 200),
}
