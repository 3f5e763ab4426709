// Starts Swagger UI. With no validator, it asks nothing of any other host.
const domNode = document.getElementById("docs");
SwaggerUIBundle({ domNode, url: domNode.dataset.url, validatorUrl: null, tryItOutEnabled: true });
