pluginManagement {
    repositories { mavenCentral() }
    plugins { kotlin("multiplatform") version providers.gradleProperty("kotlinVersion").get() }
}
dependencyResolutionManagement { repositories { mavenCentral() } }
rootProject.name = "sample"

// Laid out like a SKaiNET checkout, with `types` for a transitive dependency. A build may leave modules out.
for (folder in listOf("types", "skainet-lang/skainet-lang-core", "skainet-backends/skainet-backend-cpu").map(::file)) {
    if (folder.isDirectory) {
        include(folder.name)
        project(":${folder.name}").projectDir = folder
    }
}
