<urlset><url><loc>https://orchard.invalid/</loc></url></urlset>
