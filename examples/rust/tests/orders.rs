use chromiumoxide::Browser;
use futures::StreamExt;

#[tokio::test]
async fn deletes_an_order() -> Result<(), Box<dyn std::error::Error>> {
    let (browser, mut handler) = Browser::connect(std::env::var("TINE_URL")?).await?;
    tokio::spawn(async move { while handler.next().await.is_some() {} });

    let page = browser.new_page(std::env::var("APP_URL")?).await?;
    page.evaluate(
        "new Promise(function wait(done) { document.querySelector('tbody tr') ? done() : setTimeout(wait, 5, done) })",
    )
    .await?;
    page.find_element("button[aria-label='Delete 3']").await?.click().await?;
    assert_eq!(page.find_element("output").await?.inner_text().await?.as_deref(), Some("199 orders"));
    Ok(())
}
