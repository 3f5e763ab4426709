// Logging in again, in any tab, changes the token.
export const freshToken = () => document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? "";
