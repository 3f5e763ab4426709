EXPECTED = {
    "login": ("get", 200, 200),
    "logout": ("post", 302, 302),
    "password": ("get", 200, 200),
    "people": ("get", 403, 200),
    "person": ("post", 403, 302),
    "quality": ("get", 403, 200),
    "recall": ("get", 403, 302),
    "settings": ("get", 403, 200),
    "tokens": ("get", 200, 200),
    "revoke_token": ("post", 302, 302),
    "suggestions": ("get", 403, 200),
    "suggestion": ("get", 403, 404),
    "steer_suggestions": ("post", 403, 302),
    # No model helps.
    "ask_model": ("get", 403, 302),
    "ask_model_many": ("post", 403, 302),
    "ask_model_confirm": ("post", 403, 302),
}
