from django.urls import path

from curation.views.accounts import login, people, settings, tokens

urlpatterns = [
    path("login/", login.Login.as_view(), name="login"),
    path("logout/", login.Logout.as_view(), name="logout"),
    path("password/", people.password_page, name="password"),
    path("people/", people.people_page, name="people"),
    path("people/<int:user_id>/", people.change_person, name="person"),
    path("settings/", settings.settings_page, name="settings"),
    path("tokens/", tokens.tokens_page, name="tokens"),
    path("tokens/revoke/", tokens.revoke, name="revoke_token"),
]
