// Starts Swagger UI. With no validator, it asks nothing of any other host.
const domNode = document.getElementById("docs");
const spec = await (await fetch(domNode.dataset.url)).json();

// It would fill in each field beside a file with a guess, such as a limit of 1.
for (const operation of Object.values(spec.paths).flatMap(Object.values)) {
  const fields = operation.requestBody?.content["multipart/form-data"]?.schema.properties ?? {};
  for (const [name, field] of Object.entries(fields)) {
    if (name !== "file") field.example = field.default ?? "";
  }
}

SwaggerUIBundle({ domNode, spec, validatorUrl: null, tryItOutEnabled: true });
