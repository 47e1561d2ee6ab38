@file:OptIn(org.jetbrains.kotlin.gradle.ExperimentalWasmDsl::class)

import org.jetbrains.kotlin.gradle.dsl.KotlinMultiplatformExtension
import org.jetbrains.kotlin.gradle.targets.js.nodejs.NodeJsEnvSpec
import org.jetbrains.kotlin.gradle.targets.js.nodejs.NodeJsPlugin
import org.jetbrains.kotlin.gradle.targets.wasm.nodejs.WasmNodeJsEnvSpec
import org.jetbrains.kotlin.gradle.targets.wasm.nodejs.WasmNodeJsPlugin

plugins { kotlin("multiplatform") apply false }

allprojects {
    group = "sk.ainet.core"
    version = "0.0.0-bundled"
    // Node comes from PATH.
    plugins.withType<NodeJsPlugin> { the<NodeJsEnvSpec>().download = false }
    plugins.withType<WasmNodeJsPlugin> { the<WasmNodeJsEnvSpec>().download = false }
    // It fetches browser tooling from outside the package registries, and tests on Node use none.
    tasks.matching { it.name == "kotlinWasmToolingSetup" }.configureEach { enabled = false }
}

subprojects {
    apply(plugin = "org.jetbrains.kotlin.multiplatform")
    apply(plugin = "maven-publish")
    configure<KotlinMultiplatformExtension> {
        jvm()
        js { nodejs { findProperty("mochaTimeout")?.let { testTask { useMocha { timeout = "$it" } } } } }
        wasmJs { nodejs() }
        wasmWasi { nodejs() }
        compilerOptions.allWarningsAsErrors = true
        sourceSets.getByName("commonTest").dependencies { implementation(kotlin("test")) }
        val below = mapOf("skainet-backend-cpu" to ":skainet-lang-core", "skainet-lang-core" to ":types")[project.name]
        below?.let(::findProject)?.let { sourceSets.getByName("commonMain").dependencies { api(it) } }
    }
    configure<PublishingExtension> {
        repositories { maven { url = uri(rootProject.layout.buildDirectory.dir("repository")) } }
    }
}
