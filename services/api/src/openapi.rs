//! The OpenAPI document, derived from the registry.

use axum::{Json, extract::State};
use plait_domain::Scope;
use plait_protocol::{Event, LiveEvent, Problem, sites::SiteCreated};
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::Api;

pub(crate) async fn document(State(api): State<Api>) -> Json<Value> {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut schemas = settings.into_generator();
    let content = |media_type: &str, schema: Value| json!({media_type: {"schema": schema}});
    let problem = content("application/problem+json", schemas.subschema_for::<Problem>().into());
    let describe = |id: &str, description: &Value, scope: Scope, answer: Value| {
        json!({
            "operationId": id,
            "description": description,
            "security": [{"token": [scope]}],
            "responses": {
                "200": {"description": "Success.", "content": answer},
                "default": {"description": "A refusal.", "content": problem},
            },
        })
    };

    let mut paths = Map::new();
    for (name, entry) in &api.registry.0 {
        let (input, output) = (entry.schemas)(&mut schemas);
        let input = Value::from(input);
        let mut post = describe(name, &input["description"], entry.scope, content("application/json", output.into()));
        post["requestBody"] = json!({"required": true, "content": content("application/json", input)});
        paths.insert(format!("/api/v1/{name}"), json!({"post": post}));
    }

    let parameter = |name: &str, place: &str, required: bool| json!({"name": name, "in": place, "required": required, "schema": {"type": "string"}});
    let tar = json!({"application/x-tar": {}});
    let event = json!({"oneOf": [schemas.subschema_for::<Event>(), schemas.subschema_for::<LiveEvent>()]});
    let about = json!("Follows a site. The schema is that of each event's data.");
    let mut events = describe("follow_events", &about, Scope::SitesRead, content("text/event-stream", event));
    events["parameters"] = json!([parameter("siteId", "path", true), parameter("Last-Event-ID", "header", false)]);
    paths.insert("/api/v1/sites/{siteId}/events".to_owned(), json!({"get": events}));

    let mut export = describe("export_site", &json!("Downloads a site's merged files."), Scope::SitesRead, tar.clone());
    export["parameters"] = json!([parameter("siteId", "path", true)]);
    paths.insert("/api/v1/sites/{siteId}/export".to_owned(), json!({"get": export}));

    let created = content("application/json", schemas.subschema_for::<SiteCreated>().into());
    let mut import = describe("import_site", &json!("Creates a site from an archive."), Scope::SitesWrite, created);
    import["parameters"] = json!([parameter("name", "query", true), parameter("workspaceId", "query", false)]);
    import["requestBody"] = json!({"required": true, "content": tar});
    paths.insert("/api/v1/sites/import".to_owned(), json!({"post": import}));

    Json(json!({
        "openapi": "3.1.0",
        "info": {"title": "Plait", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }))
}
