//! The OpenAPI document, derived from the registry.

use axum::{Json, extract::State};
use plait_domain::{Permission, Rule};
use plait_protocol::{
    Event, LiveEvent, Operation, Problem,
    chats::ListMessages,
    credits::GetUsage,
    deploy_hooks::HookCalled,
    sites::{CreateSite, GetSite, ListFiles, SiteCreated},
};
use schemars::{generate::SchemaSettings, transform::RemoveRefSiblings};
use serde_json::{Map, Value, json};

use crate::{Api, cookies::Jar};

pub(crate) async fn document(State(api): State<Api>) -> Json<Value> {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    // Some client generators drop whatever stands beside a `$ref`.
    let mut schemas = settings.with_transform(RemoveRefSiblings::default()).into_generator();
    let content = |media_type: &str, schema: Value| json!({media_type: {"schema": schema}});
    let problem = content("application/problem+json", schemas.subschema_for::<Problem>().into());
    let describe = |id: &str, description: &Value, Rule { permission, scope }, answer: Value| {
        let security = match permission {
            Permission::Anyone => json!([]),
            Permission::OwnAccount => json!([{"session": []}]),
            _ => json!([{"token": Vec::from_iter(scope)}, {"session": []}]),
        };
        json!({
            "operationId": id,
            "description": description,
            "security": security,
            "x-permission": permission,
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
        let mut post = describe(name, &input["description"], entry.rule, content("application/json", output.into()));
        post["requestBody"] = json!({"required": true, "content": content("application/json", input)});
        paths.insert(format!("/api/v1/{name}"), json!({"post": post}));
    }

    let parameter = |name: &str, place: &str, required: bool| json!({"name": name, "in": place, "required": required, "schema": {"type": "string"}});
    let archive = json!({"application/x-tar": {}, "application/zip": {}});
    let event = json!({"oneOf": [schemas.subschema_for::<Event>(), schemas.subschema_for::<LiveEvent>()]});
    let about =
        json!("Follows a site, and shows the caller as present in `chatId`. The schema is that of each event's data.");
    let mut events = describe("follow_events", &about, GetSite::RULE, content("text/event-stream", event));
    events["parameters"] = json!([
        parameter("siteId", "path", true),
        parameter("Last-Event-ID", "header", false),
        parameter("after", "query", false),
        parameter("chatId", "query", false)
    ]);
    paths.insert("/api/v1/sites/{siteId}/events".to_owned(), json!({"get": events}));

    let mut export = describe(
        "export_site",
        &json!("Downloads a site's merged files: as tar, or with `format=zip` as zip."),
        ListFiles::RULE,
        archive.clone(),
    );
    export["parameters"] = json!([parameter("siteId", "path", true), parameter("format", "query", false)]);
    paths.insert("/api/v1/sites/{siteId}/export".to_owned(), json!({"get": export}));

    let created = content("application/json", schemas.subschema_for::<SiteCreated>().into());
    let mut import = describe("import_site", &json!("Creates a site from an archive."), CreateSite::RULE, created);
    import["parameters"] = json!([parameter("name", "query", true), parameter("workspaceId", "query", false)]);
    import["requestBody"] = json!({"required": true, "content": archive});
    paths.insert("/api/v1/sites/import".to_owned(), json!({"post": import}));

    let about = json!("Downloads an attachment as it was uploaded.");
    let mut attachment = describe("download_attachment", &about, ListMessages::RULE, json!({"*/*": {}}));
    attachment["parameters"] = json!([parameter("siteId", "path", true), parameter("attachmentId", "path", true)]);
    paths.insert("/api/v1/sites/{siteId}/attachments/{attachmentId}".to_owned(), json!({"get": attachment}));

    let about = json!("Downloads the latest screenshot of the merged site's home page.");
    let mut screenshot = describe("download_screenshot", &about, GetSite::RULE, json!({"image/jpeg": {}}));
    screenshot["parameters"] = json!([parameter("siteId", "path", true)]);
    paths.insert("/api/v1/sites/{siteId}/screenshot".to_owned(), json!({"get": screenshot}));

    let (about, anyone) =
        (json!("Publishes a deploy hook's site."), Rule { permission: Permission::Anyone, scope: None });
    let started = content("application/json", schemas.subschema_for::<HookCalled>().into());
    let mut hook = describe("call_deploy_hook", &about, anyone, started);
    hook["parameters"] = json!([parameter("secret", "path", true)]);
    paths.insert(format!("{}/{{secret}}", plait_publishing::deploy_hooks::PATH), json!({"post": hook}));

    let about = json!("Downloads what `get_usage` gives, for a spreadsheet.");
    let mut usage = describe("download_usage", &about, GetUsage::RULE, json!({"text/csv": {}}));
    usage["parameters"] = json!([
        parameter("workspaceId", "path", true),
        parameter("from", "query", false),
        parameter("to", "query", false)
    ]);
    paths.insert("/api/v1/workspaces/{workspaceId}/usage.csv".to_owned(), json!({"get": usage}));

    Json(json!({
        "openapi": "3.1.0",
        "info": {"title": "Plait", "version": env!("CARGO_PKG_VERSION")},
        "paths": paths,
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer"},
                "session": {"type": "apiKey", "in": "cookie", "name": Jar::Session.name(&api.settings)},
            },
        },
    }))
}
